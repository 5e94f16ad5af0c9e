"""The corpora that ranking is fitted on: LoCoMo's first five conversations, their facts, and BEAM's chats."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import datasets
from bench.datasets import Corpus, Question

FITTED_CONVERSATIONS = 5
FOLDS = 5
QUOTATIONS = 25


@dataclass
class Training:
    name: str
    fold: int  # corpora that share text share a fold
    weight: float  # of each question
    corpus: Corpus


def training_sets(data: Path) -> Iterator[Training]:
    chats = datasets.locomo(data / "locomo10.json")[:FITTED_CONVERSATIONS]
    facts = datasets.locomo_facts(data / "locomo10.json")[:FITTED_CONVERSATIONS]
    for fold, (chat, noted) in enumerate(zip(chats, facts, strict=True)):
        yield Training("locomo", fold, 1.0, chat)
        yield Training("facts", fold, 0.3, noted)
        yield Training("mixed", fold, 0.3, _mixed(chat, noted))
        yield Training("quoted", fold, 0.3, _quoted(_mixed(chat, noted)))
    for number, chat in enumerate(datasets.beam(data / "beam")):
        yield Training("beam", number % FOLDS, 3.0, chat)
        yield Training("quoted", number % FOLDS, 0.3, _quoted(chat))


def _mixed(chat: Corpus, noted: Corpus) -> Corpus:
    """Every other session as turns, and the rest as facts: a real store holds both."""
    sessions = chat.sessions[::2]
    told = {turn["id"] for turns in sessions for turn in turns}
    return Corpus(sessions, chat.questions, [fact for fact in noted.facts if not fact.evidence & told])


def _quoted(corpus: Corpus) -> Corpus:
    """Asked for by a few of their own words, as people and agents often do. Whoever said it, it should come first."""
    texts = [(turn["text"], {turn["id"]}) for turns in corpus.sessions for turn in turns]
    texts += [(fact.text, fact.evidence) for fact in corpus.facts]
    chance, questions = random.Random(0), []
    for text, _ in chance.sample([each for each in texts if len(each[0].split()) > 12], QUOTATIONS):
        words = text.split(" ")
        start = chance.randrange(max(len(words) - 8, 1))
        quotation = " ".join(words[start : start + 8])
        questions.append(Question(quotation, "quoted", set().union(*(ids for t, ids in texts if quotation in t))))
    return Corpus(corpus.sessions, questions, corpus.facts)
