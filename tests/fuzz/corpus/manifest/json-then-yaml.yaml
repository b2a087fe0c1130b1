{"apiVersion":"apps/v1","items":[{"metadata":{"name":"a","namespace":"n","uid":"u","managedFields":[{"fieldsV1":{"k:{\"a\":1}":{}}}],"ownerReferences":[{"kind":"A","name":"o","uid":"v"}]},"spec":{"x":[-1.5e3,true,null,"\u00e9"]}}],"kind":"DeploymentList","metadata":{"continue":""}}
---
{kind: A}
