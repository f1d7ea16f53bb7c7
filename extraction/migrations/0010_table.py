from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("extraction", "0009_link_history"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="recordset",
            name="set_checked_no_further",
        ),
        migrations.RemoveField(
            model_name="recordset",
            name="checked",
        ),
        migrations.RemoveField(
            model_name="recordset",
            name="checking",
        ),
        migrations.AlterField(
            model_name="recordset",
            name="revision",
            field=models.PositiveIntegerField(
                default=1, help_text="Rises when a file of its source comes or goes."
            ),
        ),
        migrations.DeleteModel(
            name="Finding",
        ),
    ]
