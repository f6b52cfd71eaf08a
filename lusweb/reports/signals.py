from django.dispatch import Signal

# Sent inside the signing transaction, with the exam locked, so that what follows from a signature is
# recorded with it or not at all. It gives `report`, `author` and `addendum`, which is None for the
# first signature. A receiver that raises `Refused` undoes the signature, and her draft is kept.
signed = Signal()
