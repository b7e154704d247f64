from governance.models.decisions import Decision, Seen, Topic

__all__ = ["Decision", "Seen", "Topic"]
