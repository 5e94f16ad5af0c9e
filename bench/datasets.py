"""Public benchmarks read into one shape: sessions of dated turns or plain facts, and questions with their evidence."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

OWN_DATA = Path(__file__).with_name("data")
Turn = dict[str, str]


@dataclass
class Question:
    text: str
    kind: str
    evidence: set[str]


@dataclass
class Fact:
    text: str
    evidence: set[str]
    time: str | None = None


@dataclass
class Corpus:
    sessions: list[list[Turn]]
    questions: list[Question]
    facts: list[Fact] = field(default_factory=list)

    def __post_init__(self) -> None:
        """Evidence that names nothing here cannot be found, so it does not count."""
        here = {turn["id"] for turns in self.sessions for turn in turns}.union(*(f.evidence for f in self.facts))
        narrowed = (Question(asked.text, asked.kind, asked.evidence & here) for asked in self.questions)
        self.questions = [asked for asked in narrowed if asked.evidence]


def locomo(path: Path) -> list[Corpus]:
    """`locomo10.json`. Its fifth category has no answer in the conversation, and is left out."""
    return [Corpus(_locomo_sessions(sample), _locomo_questions(sample)) for sample in _load(path)]


def locomo_facts(path: Path) -> list[Corpus]:
    """The same questions, asked of LoCoMo's `observation` lists in place of the turns."""
    return [Corpus([], _locomo_questions(sample), list(_observations(sample))) for sample in _load(path)]


def beam(root: Path) -> list[Corpus]:
    """A folder with one folder for each chat. Only the kinds of question that ask for stated facts are used."""
    kinds = (
        "information_extraction knowledge_update contradiction_resolution temporal_reasoning multi_session_reasoning"
    )
    corpora = []
    for chat in sorted(root.glob("*/chat.json")):
        probes = _load(next(chat.parent.rglob("probing_questions.json")))
        questions = [
            Question(probe["question"], kind, set(re.findall(r"\d+", str(_values(probe.get("source_chat_ids"))))))
            for kind in kinds.split()
            for probe in probes[kind]
        ]
        corpora.append(Corpus(list(_beam_sessions(_load(chat))), questions))
    return corpora


def longmemeval(path: Path) -> list[Corpus]:
    """`longmemeval_s.json` or its like. Each question has a history of its own; those to abstain on are left out."""
    corpora = []
    for item in _load(path):
        sessions, evidence = [], set()
        for number, (date, messages) in enumerate(zip(item["haystack_dates"], item["haystack_sessions"], strict=True)):
            time = _iso(re.sub(r" \(\w+\)", "", date), "%Y/%m/%d %H:%M")
            named = {f"{number}:{place}": each for place, each in enumerate(messages) if each["content"].strip()}
            sessions.append([_turn(name, each["role"], each["content"], time) for name, each in named.items()])
            evidence |= {name for name, each in named.items() if each.get("has_answer")}
        if evidence and not item["question_id"].endswith("_abs"):
            corpora.append(Corpus(sessions, [Question(item["question"], item["question_type"], evidence)]))
    return corpora


def workplace() -> list[Corpus]:
    """A software team's facts and coding sessions in one store. Model-written and model-labelled."""
    data = _load(OWN_DATA / "workplace.json")
    questions = [
        Question(asked["text"], kind, set(asked["evidence"]))
        for kind in ("fact", "session")
        for asked in data[f"{kind}_questions"]
    ]
    return [Corpus(data["sessions"], questions, [Fact(fact["text"], {fact["id"]}) for fact in data["facts"]])]


def chats() -> list[Corpus]:
    """Two friends' chats, one with an assistant, and some facts, with look-alikes of each answer. Model-written."""
    data = _load(OWN_DATA / "chats.json")
    questions = [Question(asked["text"], asked["kind"], set(asked["evidence"])) for asked in data["questions"]]
    return [Corpus(data["sessions"], questions, [Fact(fact["text"], {fact["id"]}) for fact in data["facts"]])]


def off_topic() -> list[str]:
    return (OWN_DATA / "off_topic.txt").read_text(encoding="utf-8").splitlines()


def _load(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _iso(text: str, layout: str) -> str:
    return datetime.strptime(text, layout).replace(tzinfo=UTC).isoformat()


def _turn(name: str, speaker: str, text: str, time: str) -> Turn:
    return {"id": name, "speaker": speaker, "text": text, "time": time}


def _values(tree: Any) -> Any:
    return [_values(branch) for branch in tree.values()] if isinstance(tree, dict) else tree


def _locomo_time(sample: Any, session: str) -> str:
    return _iso(sample["conversation"][f"{session}_date_time"], "%I:%M %p on %d %B, %Y")


def _locomo_ids(evidence: Any) -> set[str]:
    """A few are mistyped in the data, as `D:11:26` or `D30:05`."""
    return {"D{}:{}".format(*map(int, numbers)) for numbers in re.findall(r"(\d+):(\d+)", str(evidence))}


def _locomo_sessions(sample: Any) -> list[list[Turn]]:
    def text(said: Any) -> str:
        return str(said["text"] + (f" [photo: {said['blip_caption']}]" if said.get("blip_caption") else ""))

    return [
        [_turn(said["dia_id"], said["speaker"], text(said), _locomo_time(sample, session)) for said in turns]
        for session, turns in sample["conversation"].items()
        if re.fullmatch(r"session_\d+", session)
    ]


def _locomo_questions(sample: Any) -> list[Question]:
    kinds = dict(enumerate(["multi-hop", "temporal", "open-domain", "single-hop"], start=1))
    asked = (qa for qa in sample["qa"] if qa["category"] in kinds)
    return [Question(qa["question"], kinds[qa["category"]], _locomo_ids(qa["evidence"])) for qa in asked]


def _observations(sample: Any) -> Iterator[Fact]:
    for name, by_speaker in sample["observation"].items():
        time = _locomo_time(sample, name.removesuffix("_observation"))
        yield from (Fact(text, _locomo_ids(ids), time) for facts in by_speaker.values() for text, *ids in facts)


def _beam_sessions(batches: Any) -> Iterator[list[Turn]]:
    time = ""
    for batch in batches:
        turns = []
        for message in (message for exchange in batch["turns"] for message in exchange):
            time = _iso(message["time_anchor"], "%B-%d-%Y") if message.get("time_anchor") else time
            # User messages end in a marker that the data's generator left behind.
            text = re.sub(r"->->\s*\S+\s*$", "", message["content"]).rstrip()
            turns.append(_turn(str(message["id"]), message["role"], text, time))
        yield turns
