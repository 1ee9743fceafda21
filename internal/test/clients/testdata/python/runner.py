from django.test.runner import DiscoverRunner


class InPlace(DiscoverRunner):
    """Runs in the project's own database, which has the gate and the session from before its adoption."""

    def setup_databases(self, **kwargs):
        return []
