services:
  feedline:
    build: .
    ports:
      - 127.0.0.1:8080:8080
    environment:
      DATABASE_URL: postgres://feedline:${POSTGRES_PASSWORD:-feedline}@postgres/feedline?sslmode=disable
      REDIS_URL: redis://redis
      # Lets the published password of `feedline demo` work. Remove it if you publish the port beyond 127.0.0.1.
      FEEDLINE_DEMO: "on"
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started
    stop_grace_period: 40s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: feedline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-feedline}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username feedline
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    command: redis-server --save "" --maxmemory 1gb --maxmemory-policy allkeys-lru
    restart: unless-stopped

volumes:
  postgres:
