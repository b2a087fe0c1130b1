apiVersion: example.com/v1
kind: Gallery
metadata:
  name: holiday
spec:
  image: example.com/gallery:1.0
