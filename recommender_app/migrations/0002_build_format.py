from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("recommender_app", "0001_initial")]

    operations = [
        migrations.AddField(model_name="build", name="format", field=models.IntegerField(db_default=1)),
    ]
