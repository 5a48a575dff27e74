# The broker alone, for a proxy that ends TLS. See docs/remote.md.
FROM golang:1.26 AS build
WORKDIR /source
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags="-s -w" -o /image/bin/proceed-mcp ./cmd/proceed-mcp && \
    mkdir -m 700 /image/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image/bin /bin
COPY --from=build --chown=65532:65532 /image/data /data
USER 65532:65532
ENV PATH=/bin PROCEED_STATE_DIR=/data/state
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/bin/proceed-mcp"]
CMD ["serve", "--listen", "0.0.0.0:8080", "--behind-proxy"]
