"""Importing this loads what every program needs, so that no program pays for it out of its allowance."""

import gc

import numpy as np
import numpy.random

import tfsh.tutor.checks.attempt  # noqa: F401
from tfsh.catalog import Command, gather
from tfsh.lang import library
from tfsh.lang.syntax.grammar import grammar

grammar()
library.entries()
gather(Command, "tfsh.commands", "tfsh.tutor")
# The matrix library takes its work space on first use, and ends the process if there is no room for it then.
np.ones((256, 256)) @ np.ones((256, 256))
gc.freeze()  # A collection between two tasks need not walk all this.
