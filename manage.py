#!/usr/bin/env python
"""Django's own commands, on Labelwright's settings and data folder."""

import os
import sys

from django.core.management import execute_from_command_line

from labelwright.errors import LabelwrightError

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelwright.settings")
    try:
        execute_from_command_line(sys.argv)
    except LabelwrightError as error:
        sys.exit(str(error))
