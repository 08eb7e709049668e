"""What a report says about certificates, if its suite asked for any."""

from collections.abc import Iterator

import pandas as pd

from experiments.reports.findings.wording import counted, listed


def certifies(runs: pd.DataFrame) -> bool:
    return bool((runs["certification"] != "").any())


def certified_sentence(frame: pd.DataFrame) -> str:
    asked = frame[frame["certification"] != ""]
    text = (
        f"Certified: {asked['certified'].sum():,} of {counted(asked['solved'].sum(), 'proof')}"
        f"{'' if len(asked) == len(frame) else ' in the groups that certify'}"
    )
    bounds = (asked["certification"] == "verified") & asked["status"].isin(["feasible", "unknown"])
    if count := (bounds & asked["bound"].notna()).sum():
        text += f", and {counted(count, 'bound')}"
    return f"{text}."


def certificate_warnings(frame: pd.DataFrame) -> Iterator[str]:
    """Certificates that were neither confirmed nor refuted."""
    unwritten = (frame["certification"] == "not written") & frame["solved"]
    undecided = frame[(frame["certification"] == "not verified") | unwritten]
    for state, runs in undecided.groupby("certification"):
        names = list(dict.fromkeys(runs["solver"] + " on " + runs["instance"]))
        yield (
            f"{counted(len(runs), 'certificate')} {state}, which is no failure: {listed(names, 5)}."
            f" The first cause: {runs['certification_note'].iloc[0]}."
        )
