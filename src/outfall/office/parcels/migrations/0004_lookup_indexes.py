from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0003_sales_and_successions"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="parcel",
            index=models.Index(
                condition=models.Q(("retired_on__isnull", False)), fields=["id"], name="parcel_retired"
            ),
        ),
    ]
