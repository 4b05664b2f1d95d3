import django.core.validators
import django.db.models.deletion
import time
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Blob',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, max_length=255)),
                ('digest', models.CharField(blank=True, max_length=64)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Fault',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('activity', models.CharField(max_length=100, unique=True, verbose_name='while')),
                ('message', models.TextField(verbose_name='last message')),
                ('count', models.BigIntegerField(default=0, verbose_name='count')),
                ('last_seen', models.DateTimeField(verbose_name='last seen')),
            ],
            options={
                'verbose_name': 'fault',
                'verbose_name_plural': 'faults',
                'default_permissions': ('view', 'delete'),
            },
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('crawl', 'crawl'), ('rebuild', 'rebuild'), ('import', 'import'), ('evaluate', 'offline test'), ('prune', 'prune')], max_length=16, verbose_name='job')),
                ('options', models.JSONField(default=dict)),
                ('status', models.CharField(choices=[('waiting', 'waiting'), ('running', 'running'), ('done', 'done'), ('failed', 'failed'), ('skipped', 'skipped')], default='waiting', max_length=16, verbose_name='status')),
                ('created', models.DateTimeField(auto_now_add=True, verbose_name='started')),
                ('finished', models.DateTimeField(null=True, verbose_name='finished')),
                ('summary', models.TextField(blank=True, verbose_name='result')),
                ('stage', models.CharField(blank=True, max_length=100)),
                ('done', models.BigIntegerField(default=0)),
                ('total', models.BigIntegerField(null=True)),
                ('task_id', models.CharField(blank=True, max_length=190, null=True, unique=True)),
                ('lock', models.CharField(blank=True, max_length=16, null=True, unique=True)),
                ('runner', models.CharField(blank=True, max_length=150)),
                ('heartbeat', models.FloatField(default=time.time)),
                ('deaths', models.SmallIntegerField(default=0)),
            ],
            options={
                'verbose_name': 'job',
                'verbose_name_plural': 'jobs',
                'default_permissions': ('add', 'view'),
            },
        ),
        migrations.CreateModel(
            name='Build',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('version', models.BigIntegerField()),
                ('pages', models.IntegerField()),
                ('views', models.BigIntegerField()),
                ('last_page', models.BigIntegerField()),
                ('objection', models.TextField(blank=True)),
                ('blob', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='recommender_app.blob')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Chunk',
            fields=[
                ('id', models.BigAutoField(primary_key=True, serialize=False)),
                ('data', models.BinaryField()),
                ('blob', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='recommender_app.blob')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.AddField(
            model_name='blob',
            name='job',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='blobs', to='recommender_app.job'),
        ),
        migrations.CreateModel(
            name='Page',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('site', models.CharField(blank=True, max_length=255, verbose_name='site')),
                ('key', models.BigIntegerField()),
                ('path', models.TextField(blank=True, verbose_name='address')),
                ('status', models.CharField(choices=[('public', 'public'), ('redirect', 'redirects to another page'), ('duplicate', 'names another page as canonical'), ('not-found', 'not found'), ('private', 'asks for a login'), ('noindex', 'marked noindex'), ('robots', 'disallowed by robots.txt'), ('excluded', 'matches the EXCLUDE setting'), ('not-html', 'not an HTML page'), ('leads-away', 'redirects to no public page'), ('unlinked', 'no longer linked or in the sitemap'), ('unseen', 'not crawled yet')], default='public', max_length=16, verbose_name='status')),
                ('withdrawn', models.BooleanField(db_index=True, default=False, help_text='A withdrawn page is never a tip.', verbose_name='withdrawn')),
                ('imported', models.BooleanField(default=False, verbose_name='from a pages file')),
                ('title', models.CharField(blank=True, max_length=300, verbose_name='title')),
                ('text', models.TextField(blank=True, verbose_name='text')),
                ('language', models.CharField(blank=True, max_length=35, verbose_name='language')),
                ('section', models.CharField(blank=True, max_length=200, verbose_name='section')),
                ('links', models.BinaryField(default=b'')),
                ('menu_links', models.BinaryField(default=b'')),
                ('etag', models.CharField(blank=True, max_length=200)),
                ('last_modified', models.CharField(blank=True, max_length=200)),
                ('version', models.BigIntegerField(db_index=True, default=0)),
                ('alias_of', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='aliases', to='recommender_app.page', verbose_name='alias of')),
            ],
            options={
                'verbose_name': 'page',
                'verbose_name_plural': 'pages',
            },
        ),
        migrations.CreateModel(
            name='Push',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('strength', models.FloatField(default=3, help_text='The higher, the more boxes hold the page: 1 is a nudge, 10 is insistent.', validators=[django.core.validators.MinValueValidator(0.1), django.core.validators.MaxValueValidator(100)], verbose_name='extra initial interest')),
                ('page', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='recommender_app.page', verbose_name='page')),
            ],
            options={
                'verbose_name': 'push',
                'verbose_name_plural': 'pushes',
            },
        ),
        migrations.CreateModel(
            name='State',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.BigIntegerField(default=0)),
                ('stamp', models.UUIDField(default=uuid.uuid4)),
                ('last_settled_page', models.BigIntegerField(default=0)),
                ('last_look', models.FloatField(default=0)),
                ('live', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='recommender_app.build')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='View',
            fields=[
                ('pk', models.CompositePrimaryKey('session', 'key', blank=True, editable=False, primary_key=True, serialize=False)),
                ('session', models.BigIntegerField()),
                ('key', models.BigIntegerField()),
                ('time', models.BigIntegerField(db_index=True)),
                ('shown', models.CharField(blank=True, max_length=120)),
                ('clicked', models.BooleanField(default=False)),
                ('imported', models.BooleanField(default=False)),
                ('page', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='recommender_app.page')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.AddConstraint(
            model_name='page',
            constraint=models.UniqueConstraint(fields=('site', 'key'), name='recommender_page_address'),
        ),
    ]
