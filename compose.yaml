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
      FEEDLINE_STANDBY_URLS: ${FEEDLINE_STANDBY_URLS:-}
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
      - socket:/var/run/postgresql
    shm_size: 256mb
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username feedline
      interval: 2s
      retries: 30
    restart: unless-stopped

  # A streaming standby, which docs/standbys.md says how to start. It reaches the primary through its socket, where
  # the image allows replication, and it copies the primary afresh at each start.
  standby:
    profiles: [standby]
    image: postgres:17
    user: postgres
    entrypoint: [sh, -ec]
    command:
      - |
        rm -rf /tmp/standby
        pg_basebackup --host /primary --username feedline --pgdata /tmp/standby --write-recovery-conf --checkpoint fast
        exec postgres -D /tmp/standby
    volumes:
      - socket:/primary
    shm_size: 256mb
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped

  redis:
    image: redis:7
    command: redis-server --save "" --maxmemory 1gb --maxmemory-policy allkeys-lru
    restart: unless-stopped

volumes:
  postgres:
  socket:
