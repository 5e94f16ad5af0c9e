from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muniment_core.text.date_phrases import event_period, find_periods, mentions_loose_time

NOW = datetime(2026, 7, 1, 15, tzinfo=UTC)  # a Wednesday


def show(period):
    first, last = period.start.date(), (period.end - timedelta(days=1)).date()
    return str(first) if first == last else f"{first}..{last}"


def found(text, now=NOW):
    return " ".join(show(period) for period in find_periods(text, now))


DATES = {
    "Yesterday we shipped": "2026-06-30",
    "I slept badly last night": "2026-06-30",
    "this morning and tomorrow": "2026-07-01 2026-07-02",
    "the day before yesterday": "2026-06-29",
    "yesterday's deploy": "2026-06-30",
    "last Friday": "2026-06-26",
    "last Wednesday": "2026-06-24",
    "next Friday": "2026-07-03",
    "this Friday": "2026-07-03",
    "I ran this Monday": "2026-06-29",
    "We met on Friday": "2026-06-26",
    "We will meet on Friday": "2026-07-03",
    "Tuesday last week": "2026-06-23",
    "last Fri": "2026-06-26",
    "last weekend": "2026-06-27..2026-06-28",
    "We hiked over the weekend": "2026-06-27..2026-06-28",
    "I'm hiking this weekend": "2026-07-04..2026-07-05",
    "last week": "2026-06-22..2026-06-28",
    "next month": "2026-08-01..2026-08-31",
    "this year": "2026-01-01..2026-12-31",
    "last quarter": "2026-04-01..2026-06-30",
    "in the past two weeks": "2026-06-17..2026-07-01",
    "three days ago": "2026-06-28",
    "twenty-one days ago": "2026-06-10",
    "a couple of weeks ago": "2026-06-15..2026-06-21",
    "a year ago": "2025-01-01..2025-12-31",
    "20 hours ago": "2026-06-30",
    "in two weeks": "2026-07-13..2026-07-19",
    "one week from today": "2026-07-08",
    "Any plans for the winter?": "2026-12-01..2027-02-28",
    "in March": "2026-03-01..2026-03-31",
    "what happened in may?": "2026-05-01..2026-05-31",
    "last March": "2026-03-01..2026-03-31",
    "last July": "2025-07-01..2025-07-31",
    "in March last year": "2025-03-01..2025-03-31",
    "It is due in March": "2027-03-01..2027-03-31",
    "We met the deadline in March": "2026-03-01..2026-03-31",
    "I went to Paris in May and will go to Rome in June": "2026-05-01..2026-05-31 2027-06-01..2027-06-30",
    "June Park joined in February": "2026-02-01..2026-02-28",
    "early June 2023": "2023-06-01..2023-06-10",
    "mid-June 2023": "2023-06-11..2023-06-20",
    "the end of June 2023": "2023-06-21..2023-06-30",
    "March 3": "2026-03-03",
    "on Friday, March 6": "2026-03-06",
    "Sept. 9th, 2024": "2024-09-09",
    "3rd of March, 2024": "2024-03-03",
    "8 May, 2023": "2023-05-08",
    "February 29": "2024-02-29",
    "March 3-5, 2024": "2024-03-03..2024-03-05",
    "In March 5 people left": "2026-03-01..2026-03-31",
    "the first week of May 2023": "2023-05-01..2023-05-07",
    "the last week of May 2023": "2023-05-25..2023-05-31",
    "between August 11 and August 15 2023": "2023-08-11..2023-08-15",
    "from March 3, 2023 to April 2": "2023-03-03..2023-04-02",
    "between November and February 2023": "2022-11-01..2023-02-28",
    "between 2019 and 2021": "2019-01-01..2021-12-31",
    "between 2024-03-01 and 2024-03-09": "2024-03-01..2024-03-09",
    "It was moved from August 3 to August 14": "2026-08-03 2026-08-14",
    "2024-03-01": "2024-03-01",
    "at 2024-03-01T09:30:00Z": "2024-03-01",
    "25/12/2024 or 12/26/2024": "2024-12-25 2024-12-26",
    "in 2019": "2019-01-01..2019-12-31",
    "summer 2022": "2022-06-01..2022-08-31",
    "last summer": "2025-06-01..2025-08-31",
    "last winter": "2025-12-01..2026-02-28",
    "Q3 2025": "2025-07-01..2025-09-30",
    "the first half of 2025": "2025-01-01..2025-06-30",
    "我昨天去了北京": "2026-06-30",
    "昨日は雨でした": "2026-06-30",
    "会议在2024年3月1日举行": "2024-03-01",
}
NO_DATES = [
    "May I come in?",
    "We march on.",
    "This may fail.",
    "Step 3 may fail.",
    "The log in may be slow.",
    "A letter from June.",
    "We met in April's flat.",
    "January Jones called.",
    "Ask Jan about it.",
    "Upgrade to 2024.3.1 or v1.12.2024.",
    "It listens on port 2019.",
    "It costs $2019.",
    "See PROJ-2019 and #2020 and CVE-2021-44228.",
    "Read it in 2048 bytes.",
    "The limit rose from 2000 to 4000.",
    "Logs are in /var/log/2024-03-01/app.log and backup-2024-03-01.tar.",
    "Call date.today() or `yesterday`.",
    "```\nstart = 2024-03-01\n```",
    '{"Version": "2012-10-17"}',
    "It is written in Spring Boot.",
    "We fall back to the cache.",
    "I sat on Sun hardware.",
    "We built it in two weeks.",
    "There are 365 days in a year.",
    "The last week of the sprint is quiet.",
    "Standup is every Friday.",
    "Updates arrive on Monday mornings.",
    "01/02/2024",
    "February 30, 2024",
    "99999 years ago",
    "9999 years ago",
    "",
]


@pytest.mark.parametrize(("text", "expected"), DATES.items())
def test_dates_resolve_against_when_they_were_said(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize("text", NO_DATES)
def test_other_words_and_numbers_are_not_dates(text):
    assert found(text) == ""


def test_precision_follows_the_phrase():
    periods = find_periods("yesterday, last week, last month, last summer, last year", NOW)
    assert [period.precision for period in periods] == ["day", "week", "month", "season", "year"]


def test_a_day_is_the_speakers_calendar_day_in_utc():
    late = datetime(2026, 7, 1, 23, tzinfo=timezone(timedelta(hours=-8)))
    assert find_periods("today", late)[0].start == datetime(2026, 7, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yesterday we shipped billing.", "2026-06-30"),
        ("I have lived here since 2019.", "2019-01-01..2019-12-31"),
        ("I moved to Lisbon in March.", "2026-03-01..2026-03-31"),
        ("The wedding was on May 4.", "2026-05-04"),
        ("Outage on 2024-03-01: the disk filled.", "2024-03-01"),
        ("Last Friday the deadline was moved to August 14.", "2026-06-26"),
        ("I live in Berlin.", None),
        ("The release is scheduled for March 3.", None),
        ("My birthday is May 4.", None),
        ("May 4 is my birthday.", None),
        ("The deadline was moved to April 14.", None),
        ("The deadline is March 3, 2024.", None),
        ("The contract runs until June.", None),
        ("The shop shuts in June.", None),
        ("The certificate expires on 2026-03-01.", None),
        ("I fly to Rome tomorrow.", None),
    ],
)
def test_event_period_is_when_the_news_happened(text, expected):
    period = event_period(text, NOW)
    assert (period and show(period)) == expected


def test_loose_times_are_durations_and_clock_times():
    assert all(map(mentions_loose_time, ["for three years", "recently", "at 5 pm", "on Mondays", "\ud800é NOON"]))
    assert not any(map(mentions_loose_time, ["May I ask?", "Use port 2019.", "Have a nice day!", ""]))


WORDS = sorted({word for text in [*DATES, *NO_DATES] for word in text.split()} | {"0", "31", "ſept", "٣", "\ud800"})
NOWS = [NOW, datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=timezone(timedelta(hours=-12)))]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*WORDS, *DATES]), max_size=12).map(" ".join), st.sampled_from(NOWS))
def test_any_text_gives_well_formed_periods(text, now):
    periods = find_periods(text, now)
    assert all(period.start < period.end for period in periods)
    assert event_period(text, now) in [None, *periods]


@pytest.mark.parametrize("filler", ["a", "1", " ", "`", "last ", "2019-"])
def test_a_long_text_is_read_to_its_end(filler):
    assert found(filler * (240_000 // len(filler)) + "\nWe met yesterday.") == "2026-06-30"
