# An optional patch for Argo's controller, so that it retries a pod that was pre-empted, evicted or deleted, and no other.
# Each run asks for that itself, but only for its long steps. It applies to all of the controller's workflows, and replaces its
# workflowDefaults: copy any of your own into it first.
data:
  workflowDefaults: |
    spec:
      ttlStrategy:
        secondsAfterCompletion: 3600
      templateDefaults:
        retryStrategy:
          limit: "2"
          retryPolicy: Always
          expression: >-
            lastRetry.status == 'Error' || lastRetry.exitCode == '143' ||
            lastRetry.message matches '(?i)evict|preempt|node shutdown|shutting down|node was low|node had condition'
