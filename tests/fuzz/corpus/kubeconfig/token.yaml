apiVersion: v1
kind: Config
current-context: prod
clusters:
- name: prod
  cluster:
    server: https://127.0.0.1:6443/k8s/
    tls-server-name: api.test
    proxy-url: socks5://user:password@127.0.0.1:1080
    certificate-authority-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCg==
contexts:
- name: prod
  context:
    cluster: prod
    user: admin
    namespace: shop
users:
- name: admin
  user:
    token: example
    as: bob
    as-uid: "1"
    as-groups: [readers]
    as-user-extra:
      example.test/scope: [a, b]
