from django.contrib.postgres.operations import CreateExtension, TrigramExtension
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("kb", "0001_initial")]
    operations = [CreateExtension("vector"), TrigramExtension()]
