# yaml-language-server: $schema=../../docs/policy.schema.json
# Judges what Flux builds and the charts render, in `fluxgate check --build` and `fluxgate diff`.
exemptions:
  - namespaces: [kube-system] # fluxgate: ignore[ignore-unused] Git may have nothing there
    rules: [pod-not-privileged, pod-no-host-namespace, pod-no-host-path, pod-capabilities]
    reason: Network and storage plugins need the node.
customRules:
  - id: pod-not-privileged
    kinds: &pods [Pod, Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController, Job, CronJob]
    path:
      - $.spec.containers[*].securityContext.privileged
      - $.spec.initContainers[*].securityContext.privileged
      - $.spec.template.spec.containers[*].securityContext.privileged
      - $.spec.template.spec.initContainers[*].securityContext.privileged
      - $.spec.jobTemplate.spec.template.spec.containers[*].securityContext.privileged
      - $.spec.jobTemplate.spec.template.spec.initContainers[*].securityContext.privileged
    oneOf: [false]
    message: a privileged container controls its node; remove this, or write false
  - id: pod-no-host-namespace
    kinds: *pods
    path:
      - $.spec.hostNetwork
      - $.spec.hostPID
      - $.spec.hostIPC
      - $.spec.template.spec.hostNetwork
      - $.spec.template.spec.hostPID
      - $.spec.template.spec.hostIPC
      - $.spec.jobTemplate.spec.template.spec.hostNetwork
      - $.spec.jobTemplate.spec.template.spec.hostPID
      - $.spec.jobTemplate.spec.template.spec.hostIPC
    oneOf: [false]
    message: this shares a namespace with the node; remove it, or write false
  - id: pod-no-host-path
    kinds: *pods
    path:
      - $.spec.volumes[*].hostPath
      - $.spec.template.spec.volumes[*].hostPath
      - $.spec.jobTemplate.spec.template.spec.volumes[*].hostPath
    forbidden: true
    message: this mounts the node's files; use a claim or an emptyDir
  - id: pod-capabilities
    kinds: *pods
    path:
      - $.spec.containers[*].securityContext.capabilities.add[*]
      - $.spec.initContainers[*].securityContext.capabilities.add[*]
      - $.spec.template.spec.containers[*].securityContext.capabilities.add[*]
      - $.spec.template.spec.initContainers[*].securityContext.capabilities.add[*]
      - $.spec.jobTemplate.spec.template.spec.containers[*].securityContext.capabilities.add[*]
      - $.spec.jobTemplate.spec.template.spec.initContainers[*].securityContext.capabilities.add[*]
    # Those that Kubernetes' baseline Pod Security Standard allows.
    oneOf:
      [
        AUDIT_WRITE,
        CHOWN,
        DAC_OVERRIDE,
        FOWNER,
        FSETID,
        KILL,
        MKNOD,
        NET_BIND_SERVICE,
        SETFCAP,
        SETGID,
        SETPCAP,
        SETUID,
        SYS_CHROOT,
      ]
    message: this capability reaches beyond the container; remove it
