from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('recommender_app', '0005_impressions'),
    ]

    operations = [
        migrations.CreateModel(
            name='Hold',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('site', models.CharField(max_length=255, unique=True)),
                ('harm', models.CharField(choices=[('private', 'They refuse the crawl or ask for a login.'), ('noindex', 'They are marked noindex.'), ('robots', 'They are disallowed by robots.txt.'), ('not-found', 'They are not found.'), ('refused', 'They refuse the crawl.'), ('failing', 'They have given no answer for days.'), ('not-html', 'They are no longer web pages.'), ('leads-away', 'They redirect to no public page.'), ('unlinked', 'They are no longer linked or in the sitemap.'), ('https', 'They redirect to HTTPS.'), ('diverted', 'They redirect to another page for now.'), ('merged', 'They lead to the same page as others.'), ('replaced', 'They all show the same notice, or have lost their text.')], max_length=16)),
                ('is_passing', models.BooleanField()),
                ('pages', models.IntegerField()),
                ('out_of', models.IntegerField()),
                ('example', models.TextField()),
                ('target', models.TextField(blank=True)),
                ('since', models.DateTimeField()),
                ('is_accepted', models.BooleanField(default=False)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.AddField(
            model_name='page',
            name='alias_for_now',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='page',
            name='status',
            field=models.CharField(choices=[('public', 'public'), ('redirect', 'redirects to another page'), ('duplicate', 'a copy of another page'), ('not-found', 'not found'), ('private', 'asks for a login'), ('refused', 'refused by the site'), ('failing', 'has given no answer for days'), ('noindex', 'marked noindex'), ('robots', 'disallowed by robots.txt'), ('excluded', 'matches the EXCLUDE setting'), ('not-html', 'not an HTML page'), ('leads-away', 'redirects to no public page'), ('unlinked', 'no longer linked or in the sitemap'), ('listing', 'a further page of a list, read only for its links'), ('unseen', 'not crawled yet')], db_index=True, default='public', max_length=16, verbose_name='status'),
        ),
        migrations.CreateModel(
            name='Fetch',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('site', models.CharField(max_length=255)),
                ('key', models.BigIntegerField()),
                ('status', models.CharField(blank=True, choices=[('public', 'public'), ('redirect', 'redirects to another page'), ('duplicate', 'a copy of another page'), ('not-found', 'not found'), ('private', 'asks for a login'), ('refused', 'refused by the site'), ('failing', 'has given no answer for days'), ('noindex', 'marked noindex'), ('robots', 'disallowed by robots.txt'), ('excluded', 'matches the EXCLUDE setting'), ('not-html', 'not an HTML page'), ('leads-away', 'redirects to no public page'), ('unlinked', 'no longer linked or in the sitemap'), ('listing', 'a further page of a list, read only for its links'), ('unseen', 'not crawled yet')], max_length=16)),
                ('time', models.FloatField()),
                ('failing_since', models.FloatField(null=True)),
                ('lastmod', models.BigIntegerField(null=True)),
                ('title', models.BigIntegerField(default=0)),
                ('fingerprint', models.BigIntegerField(default=0)),
                ('text_length', models.IntegerField(default=0)),
                ('leads', models.BinaryField(default=b'')),
            ],
            options={
                'default_permissions': (),
                'constraints': [models.UniqueConstraint(fields=('site', 'key'), name='recommender_fetch_address')],
            },
        ),
    ]
