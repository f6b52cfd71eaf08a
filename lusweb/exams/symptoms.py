"""The few questions that the nurse asks. They inform the physician, and set no priority."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Symptom:
    label: str
    answers: dict[str, str]  # from none to worst

    def text(self, answer: str | None) -> str:
        return self.answers[answer] if answer else "Not asked"


SYMPTOMS = {
    "breathlessness": Symptom(
        "Breathlessness", {"none": "None", "exertion": "On exertion", "rest": "At rest"}
    ),
    "lying_flat": Symptom(
        "Lying flat", {"able": "No trouble", "pillows": "Needs extra pillows", "unable": "Cannot"}
    ),
    "swelling": Symptom(
        "Swelling", {"none": "None", "ankles": "Ankles", "higher": "Above the ankles"}
    ),
    "dizziness": Symptom(
        "Dizziness", {"none": "None", "standing": "On standing", "rest": "At rest"}
    ),
}


def symptom_lines(symptoms: dict[str, str | None]) -> list[str]:
    return [
        f"{symptom.label}: {symptom.text(symptoms[name]).lower()}"
        for name, symptom in SYMPTOMS.items()
        if symptoms.get(name)
    ]
