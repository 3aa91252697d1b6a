"""The version of navcheck, which the build also reads."""

VERSION = "0.2.0"
