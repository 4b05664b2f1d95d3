import django.core.validators
import django.db.models.deletion
import django.utils.timezone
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
            name='Block',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('pattern', models.CharField(help_text='An address, in which * stands for anything: /products/* is a whole section.', max_length=500, verbose_name='pages')),
            ],
            options={
                'verbose_name': 'block',
                'verbose_name_plural': 'blocks',
            },
        ),
        migrations.CreateModel(
            name='Day',
            fields=[
                ('date', models.DateField(primary_key=True, serialize=False)),
                ('counted', models.BigIntegerField()),
                ('views', models.BigIntegerField()),
                ('sessions', models.BigIntegerField()),
                ('boxes', models.BigIntegerField()),
                ('clicks', models.BigIntegerField()),
                ('pages', models.BinaryField()),
                ('arms', models.JSONField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Evaluation',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created', models.DateTimeField(auto_now_add=True, verbose_name='made')),
                ('result', models.JSONField()),
            ],
            options={
                'verbose_name': 'offline test',
                'verbose_name_plural': 'offline tests',
                'default_permissions': ('view', 'delete'),
            },
        ),
        migrations.CreateModel(
            name='Experiment',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('arms', models.JSONField(default=list, verbose_name='arms')),
                ('started', models.DateTimeField(auto_now_add=True, verbose_name='started')),
                ('ended', models.DateTimeField(editable=False, null=True, verbose_name='ended')),
            ],
            options={
                'verbose_name': 'experiment',
                'verbose_name_plural': 'experiments',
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
                ('kind', models.CharField(choices=[('crawl', 'crawl'), ('rebuild', 'rebuild'), ('import', 'import'), ('evaluate', 'offline test'), ('count', 'statistics'), ('prune', 'prune')], max_length=16, verbose_name='job')),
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
                ('missing_links', models.JSONField(default=list)),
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
                ('status', models.CharField(choices=[('public', 'public'), ('redirect', 'redirects to another page'), ('duplicate', 'names another page as canonical'), ('not-found', 'not found'), ('private', 'asks for a login'), ('noindex', 'marked noindex'), ('robots', 'disallowed by robots.txt'), ('excluded', 'matches the EXCLUDE setting'), ('not-html', 'not an HTML page'), ('leads-away', 'redirects to no public page'), ('unlinked', 'no longer linked or in the sitemap'), ('unseen', 'not crawled yet')], db_index=True, default='public', max_length=16, verbose_name='status')),
                ('withdrawn', models.BooleanField(db_index=True, default=False, help_text='A blocked page is never a tip.', verbose_name='blocked')),
                ('imported', models.BooleanField(default=False, verbose_name='from a pages file')),
                ('title', models.CharField(blank=True, max_length=300, verbose_name='title')),
                ('text', models.TextField(blank=True, verbose_name='text')),
                ('language', models.CharField(blank=True, db_index=True, max_length=35, verbose_name='language')),
                ('section', models.CharField(blank=True, db_index=True, max_length=200, verbose_name='section')),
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
            name='Pin',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('starts', models.DateTimeField(blank=True, null=True, verbose_name='from')),
                ('ends', models.DateTimeField(blank=True, null=True, verbose_name='until')),
                ('pattern', models.CharField(default='*', help_text='An address, in which * stands for anything: /products/* is a whole section.', max_length=500, verbose_name='on the pages')),
                ('page', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='recommender_app.page', verbose_name='page')),
            ],
            options={
                'verbose_name': 'pin',
                'verbose_name_plural': 'pins',
            },
        ),
        migrations.CreateModel(
            name='Push',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('starts', models.DateTimeField(blank=True, null=True, verbose_name='from')),
                ('ends', models.DateTimeField(blank=True, null=True, verbose_name='until')),
                ('strength', models.FloatField(default=3, help_text='The higher, the more boxes hold the page. The forecast shows how many.', validators=[django.core.validators.MinValueValidator(0.001), django.core.validators.MaxValueValidator(100)], verbose_name='extra initial interest')),
                ('changed', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('forecast', models.FloatField(editable=False, null=True)),
                ('page', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='recommender_app.page', verbose_name='page')),
            ],
            options={
                'verbose_name': 'push',
                'verbose_name_plural': 'pushes',
            },
        ),
        migrations.CreateModel(
            name='Related',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('page', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='recommender_app.page', verbose_name='on the page')),
                ('target', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='recommender_app.page', verbose_name='suggest')),
            ],
            options={
                'verbose_name': 'related page',
                'verbose_name_plural': 'related pages',
            },
        ),
        migrations.CreateModel(
            name='State',
            fields=[
                ('id', models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.BigIntegerField(default=0)),
                ('stamp', models.UUIDField(default=uuid.uuid4)),
                ('last_settled_page', models.BigIntegerField(default=0)),
                ('audience', models.CharField(choices=[('everyone', 'Everyone'), ('preview', 'Preview browsers only'), ('nobody', 'Nobody')], default='everyone', max_length=16)),
                ('strategy', models.TextField(blank=True)),
                ('wants_map', models.BooleanField(default=False)),
                ('last_look', models.FloatField(default=0)),
                ('experiment', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='recommender_app.experiment')),
                ('live', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='recommender_app.build')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Overview',
            fields=[
            ],
            options={
                'verbose_name': 'overview',
                'verbose_name_plural': 'overview',
                'proxy': True,
                'default_permissions': ('view', 'change'),
                'indexes': [],
                'constraints': [],
            },
            bases=('recommender_app.state',),
        ),
        migrations.CreateModel(
            name='Preview',
            fields=[
            ],
            options={
                'verbose_name': 'preview',
                'verbose_name_plural': 'preview',
                'proxy': True,
                'default_permissions': ('view',),
                'indexes': [],
                'constraints': [],
            },
            bases=('recommender_app.state',),
        ),
        migrations.CreateModel(
            name='SiteMap',
            fields=[
            ],
            options={
                'verbose_name': 'site map',
                'verbose_name_plural': 'site map',
                'proxy': True,
                'default_permissions': ('view',),
                'indexes': [],
                'constraints': [],
            },
            bases=('recommender_app.state',),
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
                ('arm', models.IntegerField(db_default=0)),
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
        migrations.AddConstraint(
            model_name='related',
            constraint=models.UniqueConstraint(fields=('page', 'target'), name='recommender_related_once'),
        ),
    ]
