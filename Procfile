release: teranga migrate
web: TERANGA_HOST=${TERANGA_HOST:-0.0.0.0} teranga web
worker: teranga worker
