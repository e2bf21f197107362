"""The same system on several engines: `python -m benchmarks.outside --help`."""

import argparse
import time
from statistics import mean, median

from clir.evaluate.measures import evaluate
from clir.formats.qrels import read_qrels
from clir.formats.topics import read_topics
from clir.index.open import open_retriever
from clir.search.searcher import Searcher


def main() -> None:
    parser = argparse.ArgumentParser(description="P@10 and median time of a query, by engine.")
    parser.add_argument("indexes", nargs="+", help="Folders or OpenSearch addresses.")
    for name in ("--topics", "--qrels", "--translator"):
        parser.add_argument(name, required=True)
    parser.add_argument("--reranker")
    parser.add_argument("--strategies", default="first-best,rerank,default")
    given = parser.parse_args()
    topics, qrels = read_topics(given.topics), read_qrels(given.qrels)
    print("index", "strategy", "P@10", "ms", "our CPU ms", sep="\t")
    for index in given.indexes:
        retriever = open_retriever(index)
        for strategy in given.strategies.split(","):
            searcher = Searcher.open(retriever, given.translator, given.reranker, strategy)
            searcher.search("warm up")
            start = time.process_time()
            results = {topic: searcher.search(text) for topic, text in topics.items()}
            cpu = (time.process_time() - start) / len(topics)
            run = {topic: dict(result.hits) for topic, result in results.items()}
            precision = mean(evaluate(qrels, run, ["P@10"])["P@10"].values())
            seconds = median(sum(result.timings.values()) for result in results.values())
            times = (f"{1000 * each:.1f}" for each in (seconds, cpu))
            print(index, strategy, f"{precision:.4f}", *times, sep="\t", flush=True)


if __name__ == "__main__":
    main()
