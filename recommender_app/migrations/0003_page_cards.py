from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('recommender_app', '0002_build_format'),
    ]

    operations = [
        migrations.AddField(
            model_name='page',
            name='date',
            field=models.DateField(blank=True, null=True, verbose_name='date'),
        ),
        migrations.AddField(
            model_name='page',
            name='extra',
            field=models.JSONField(blank=True, default=dict, verbose_name='extra fields'),
        ),
        migrations.AddField(
            model_name='page',
            name='image',
            field=models.TextField(blank=True, default='', verbose_name='picture'),
        ),
        migrations.AddField(
            model_name='page',
            name='may_be_tip',
            field=models.BooleanField(blank=True, db_index=True, null=True, verbose_name='may be a tip'),
        ),
        migrations.AddField(
            model_name='page',
            name='summary',
            field=models.CharField(blank=True, default='', max_length=500, verbose_name='summary'),
        ),
        migrations.AddField(
            model_name='page',
            name='unfit',
            field=models.CharField(blank=True, choices=[('form', 'a form'), ('basket', 'a basket or checkout'), ('search', 'a search page'), ('list', 'a list by tag, author or date, or a further page of a list'), ('index', 'a generated index'), ('source', 'a source listing'), ('attachment', 'a page that only shows an uploaded file'), ('missing', 'a “not found” page'), ('site-says', 'marked as no tip by the site')], default='', max_length=16, verbose_name='not fit to be a tip'),
        ),
    ]
