"""The queues that need no agent."""
