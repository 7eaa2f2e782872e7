meta:
  schemaVersion: v2
component:
  name: github.com/openshift/cluster-cloud-controller-manager-operator
  version: 4.22.0
  provider: external
  repositoryContexts: []
  sources: []
  componentReferences: []
  # Only the images of your platform are required. Azure needs the last two as well.
  resources:
    - name: aws-cloud-controller-manager
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/origin-aws-cloud-controller-manager:4.22
    - name: azure-cloud-controller-manager
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/origin-azure-cloud-controller-manager:4.22
    - name: gcp-cloud-controller-manager
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/origin-gcp-cloud-controller-manager:4.22
    - name: ibm-cloud-controller-manager
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/origin-ibm-cloud-controller-manager:4.22
    - name: powervs-cloud-controller-manager
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/origin-powervs-cloud-controller-manager:4.22
    - name: openstack-cloud-controller-manager
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/origin-openstack-cloud-controller-manager:4.22
    - name: vsphere-cloud-controller-manager
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/origin-vsphere-cloud-controller-manager:4.22
    - name: nutanix-cloud-controller-manager
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/origin-nutanix-cloud-controller-manager:4.22
    - name: azure-cloud-node-manager
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/origin-azure-cloud-node-manager:4.22
    - name: cluster-cloud-controller-manager-operator
      version: 4.22.0
      type: ociImage
      relation: external
      access:
        type: ociRegistry
        imageReference: registry.example/openshift/origin-cluster-cloud-controller-manager-operator:4.22
