"""Starts, watches and stops the processes that Factledger needs."""
