apiVersion: example.com/v1
kind: Shelf
metadata:
  name: books
  namespace: library
  uid: shelf-1
  annotations:
    specdrift/param.region: north
    specdrift/ignore: '{"waivers": [{"path": "metadata.labels.tier", "reason": "relabelled"}]}'
spec:
  title: Books and more
  headless: true
  pin: "4711"
  theme: dark
  labels: {example.com/team: a}
  mirrors: [one, two]
  env: [{name: MODE, value: new}]
  topics: [maps, novels, poems, hidden]
  colour: red
  width: 3
  plugins: [search]
  cloud: true
status: {phase: Open}
