"""A Hugging Face sequence-to-sequence model as a translator. It gives scores, but no features."""

import re
from typing import Any

from clir.errors import InputError, import_extra
from clir.formats.languages import KNOWN, language_code
from clir.hub import EXTRA, loading
from clir.names import HUB
from clir.runtime.pickling import by_reopening
from clir.text.tokenizer import normalize, tokenize
from clir.translate.outside.pieces import translate_in_pieces
from clir.translation import Hypothesis, Translation, Translator

FEWEST_BEAMS, MOST_BEAMS = 4, 50
SOURCE_TOKENS = 250  # twice as many fit in the 512 positions of OPUS-MT and T5
_TASK = re.compile(r"translation_([a-z]+)_to_([a-z]+)")


class NeuralTranslator(Translator):
    """For models of one language pair (OPUS-MT), and those told the pair by a prefix (T5)."""

    def __init__(self, model: str, source: str = "", target: str = "") -> None:
        self._arguments, self.name = (model, source, target), HUB + model
        with loading(model) as torch:
            library = import_extra("transformers", EXTRA)
            config = library.AutoConfig.from_pretrained(model, trust_remote_code=False)
            if not config.is_encoder_decoder:
                raise InputError("is not a sequence-to-sequence model", self.name)
            self._tokenizer = library.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
            self.source_language, self.target_language, self._prefix = _direction(
                self.name, source, target, config, self._tokenizer
            )
            self._model = library.AutoModelForSeq2SeqLM.from_pretrained(
                model, trust_remote_code=False
            ).to("cuda" if torch.cuda.is_available() else "cpu")
        # The model's own limit would be announced as overridden for every query.
        self._model.generation_config.max_length = None

    def __reduce__(self) -> tuple[Any, ...]:
        return by_reopening(NeuralTranslator, *self._arguments)

    def translate(self, text: str, n: int = 1) -> Translation:
        return translate_in_pieces(text, n, lambda piece: [self._search(piece, n)])

    def _search(self, text: str, n: int) -> Translation:
        source = tuple(tokenize(text))
        text = " ".join(normalize(text).split())
        inputs = self._tokenizer(self._prefix + text, return_tensors="pt", verbose=False)
        if (length := inputs["input_ids"].shape[1]) > SOURCE_TOKENS:
            problem = f"the query has {length:,} subwords; the limit is {SOURCE_TOKENS}"
            raise InputError(problem, self.name)
        beams = min(max(n, FEWEST_BEAMS), MOST_BEAMS)
        found = self._model.generate(
            **inputs.to(self._model.device),
            do_sample=False,
            num_beams=beams,
            num_return_sequences=beams,
            length_penalty=1.0,
            max_new_tokens=2 * length + 8,
            return_dict_in_generate=True,
            output_scores=True,
        )
        # Beams are ranked by log probability per subword, or short ones would win. Times the
        # best one's length, that is on the scale of a log probability again.
        scale = int((found.beam_indices[0] >= 0).sum())
        outputs = self._tokenizer.batch_decode(found.sequences, skip_special_tokens=True)
        distinct: dict[str, Hypothesis] = {}
        for output, score in zip(outputs, found.sequences_scores.tolist(), strict=True):
            if words := " ".join(tokenize(output)):
                distinct.setdefault(words, Hypothesis(words, score * scale))
        # An operand that vanished would change what its operator means.
        return Translation(source, tuple(distinct.values()) or (Hypothesis(" ".join(source), 0.0),))


def _direction(
    name: str, source: str, target: str, config: Any, tokenizer: Any
) -> tuple[str, str, str]:
    """The source and target languages, and the prefix that asks the model for them."""
    asked = language_code(source), language_code(target)
    if hasattr(tokenizer, "src_lang"):
        problem = "takes its languages as special tokens, which is not supported; use OPUS-MT"
        raise InputError(problem, name)
    prefixes = {
        (task[1], task[2]): settings.get("prefix", "")
        for key, settings in (getattr(config, "task_specific_params", None) or {}).items()
        if (task := _TASK.fullmatch(key))
    }
    if not prefixes:
        # OPUS-MT may give a family of languages for either side; a target is then `>>deu<<`.
        source, target = (
            KNOWN.get(getattr(tokenizer, side, None) or "", wanted)
            for side, wanted in zip(("source_lang", "target_lang"), asked, strict=True)
        )
        tokens = getattr(tokenizer, "supported_language_codes", ())
        prefixes = {(source, KNOWN.get(t[2:-2], t[2:-2])): f"{t} " for t in tokens}
        prefixes = prefixes or {(source, target): ""}
    if not asked[0] and len(prefixes) == 1:
        (asked,) = prefixes
    if asked not in prefixes or not all(asked):
        pairs = ", ".join(sorted("-".join(pair) for pair in prefixes if all(pair))[:20])
        known = f"; it has {pairs}" if pairs else ""
        raise InputError(
            f"name a language pair of this model, as {name}:SOURCE-TARGET{known}", name
        )
    return *asked, prefixes[asked]
