"""For each route and method, who may use it. A route that is in no table here fails the tests.

A module whose routes take an id of its own also has `ids(clinic)`, which makes one.
"""

N, P, A = {"nurse"}, {"physician"}, {"admin"}
ALL, PUBLIC = N | P | A, "public"
OWN = "own"  # A step of signing in, which depends on the steps before; test_signing_in.py has them.
