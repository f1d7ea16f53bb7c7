import django.db.models.deletion
from django.db import migrations, models

CASCADE = django.db.models.deletion.CASCADE


class Migration(migrations.Migration):
    dependencies = [("labeling", "0005_move_to_files")]

    operations = [
        migrations.DeleteModel("Document"),
        migrations.DeleteModel("NameList"),
        migrations.DeleteModel("StoredSample"),
        migrations.RemoveConstraint("rowblock", "one_block_a_start"),
        migrations.RemoveField("rowblock", "table"),
        migrations.AlterField(
            "rowblock", "file", models.ForeignKey("imports.file", CASCADE, related_name="blocks")
        ),
        migrations.AddConstraint(
            "rowblock", models.UniqueConstraint(fields=("file", "start"), name="one_block_a_start")
        ),
        migrations.AlterField(
            "table", "source", models.OneToOneField("imports.source", CASCADE, related_name="table")
        ),
        migrations.RemoveField("table", "upload"),
        migrations.RemoveField("table", "options"),
        migrations.RemoveField("table", "stage"),
        migrations.RemoveField("table", "deleted_at"),
        migrations.RemoveField("table", "row_count"),
        migrations.RemoveField("table", "report"),
    ]
