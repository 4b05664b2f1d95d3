import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('recommender_app', '0008_visits'),
    ]

    operations = [
        migrations.AddField(
            model_name='page',
            name='own_title',
            field=models.CharField(blank=True, db_default='', db_index=True, default='', max_length=300, verbose_name='title in boxes'),
        ),
        migrations.AddField(
            model_name='push',
            name='asked',
            field=models.FloatField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='push',
            name='earlier',
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.CreateModel(
            name='PushDay',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('since', models.BigIntegerField()),
                ('date', models.DateField()),
                ('boxes', models.BigIntegerField()),
                ('shown', models.BigIntegerField()),
                ('clicks', models.BigIntegerField()),
                ('push', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='days', to='recommender_app.push')),
            ],
            options={
                'default_permissions': (),
                'constraints': [models.UniqueConstraint(fields=('date', 'push', 'since'), name='recommender_push_day')],
            },
        ),
    ]
