"""Reading, anonymising and classifying lung ultrasound. A plain library: no Django, no Celery."""
