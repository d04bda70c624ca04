# One shop behind Caddy, from the folder ./shop. See docs/deploy.md.
services:
  teranga:
    build: .
    # SQLite is refused from a second host name.
    hostname: teranga
    init: true
    restart: unless-stopped
    stop_grace_period: 20s
    env_file:
      - path: shop/.env
        required: false
    environment:
      PORT: "8000"
      TERANGA_HOST: 0.0.0.0
      TERANGA_DATA_DIR: /data
      TERANGA_SHOP_DIR: /shop
      TERANGA_PUBLIC_URL: https://${SHOP_DOMAIN:?set SHOP_DOMAIN to the shop's host name}
      # No port is published, so only Caddy can say where a request came from.
      FORWARDED_ALLOW_IPS: "*"
    volumes:
      - ./shop:/shop
      - data:/data
      - downloads:/home/teranga/.cache

  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      SHOP_DOMAIN: ${SHOP_DOMAIN}
      SHOP_UPSTREAM: teranga:8000
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  data:
  downloads:
  certificates:
