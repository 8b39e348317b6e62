#!/usr/bin/env python
import sys

from jotnow.cli.server import manage

manage.main(sys.argv[1:], prog_name="manage.py")
