import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("extraction", "0007_move_files"),
        ("imports", "0001_initial"),
    ]

    operations = [
        migrations.DeleteModel(name="Parcel"),
        migrations.RemoveField(
            model_name="recordset",
            name="intake",
        ),
        migrations.RemoveField(
            model_name="record",
            name="digest",
        ),
        migrations.RemoveField(
            model_name="recordset",
            name="live",
        ),
        migrations.AlterField(
            model_name="record",
            name="line",
            field=models.PositiveIntegerField(help_text="In its set's file."),
        ),
        migrations.AlterField(
            model_name="record",
            name="number",
            field=models.PositiveIntegerField(help_text="Its place in the set, from 0."),
        ),
        migrations.AlterField(
            model_name="recordset",
            name="approval",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="record_sets",
                to="extraction.approval",
            ),
        ),
        migrations.AlterField(
            model_name="recordset",
            name="file",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="record_sets", to="imports.file"
            ),
        ),
        migrations.AlterField(
            model_name="recordset",
            name="format",
            field=models.JSONField(default=dict, help_text="How its file writes values: a SourceFormat."),
        ),
        migrations.AlterField(
            model_name="recordset",
            name="name",
            field=models.CharField(help_text="Its source's.", max_length=200),
        ),
        migrations.AlterField(
            model_name="recordset",
            name="new_layout",
            field=models.JSONField(default=dict, help_text="What its site's will be once the file is whole."),
        ),
        migrations.AlterField(
            model_name="recordset",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="record_sets", to="imports.source"
            ),
        ),
        migrations.AlterField(
            model_name="recordset",
            name="target",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="all_sets", to="extraction.target"
            ),
        ),
        migrations.AlterField(
            model_name="recordset",
            name="total",
            field=models.PositiveIntegerField(default=0, help_text="Its records, there or not."),
        ),
        migrations.AlterField(
            model_name="site",
            name="live",
            field=models.BooleanField(default=False, help_text="Whether it has records."),
        ),
        migrations.AlterField(
            model_name="site",
            name="source",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="site", to="imports.source"
            ),
        ),
        migrations.AlterField(
            model_name="suggestion",
            name="strays_basis",
            field=models.JSONField(default=list, help_text="The sets and columns they were sought with."),
        ),
        migrations.AddConstraint(
            model_name="recordset",
            constraint=models.UniqueConstraint(fields=("file", "source"), name="one_set_a_source"),
        ),
        migrations.AddConstraint(
            model_name="recordset",
            constraint=models.CheckConstraint(
                condition=models.Q(("checked__lte", models.F("revision"))), name="set_checked_no_further"
            ),
        ),
        migrations.DeleteModel(
            name="Intake",
        ),
    ]
