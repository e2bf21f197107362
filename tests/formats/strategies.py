from hypothesis import strategies as st

IDS = st.builds(
    "{}{}{}".format, st.text("-až0", max_size=2), st.integers(0, 9), st.text("#,_.a", max_size=2)
)
WORD = st.text("abcžß中,;|\"'&<>=#\\", min_size=1, max_size=6)
PHRASE = st.lists(WORD, min_size=1, max_size=5).map(lambda words: "x " + " ".join(words))
