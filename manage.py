#!/usr/bin/env python
import os
import sys

from django.core.management import execute_from_command_line

from inference.errors import PlainError

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lusweb.settings")
    try:
        execute_from_command_line(sys.argv)
    except PlainError as error:
        sys.exit(str(error))
