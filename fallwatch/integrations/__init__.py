"""What other systems in the building are told, and may ask: Home Assistant over MQTT, and webhooks."""
