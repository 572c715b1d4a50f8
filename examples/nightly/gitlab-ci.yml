# For a shell runner on a login node, started by a pipeline schedule. Start the history by running one pipeline by
# hand with the variable LEARN set to --learn.
network:
  tags: [login-node]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  resource_group: network # two runs at once would slow each other
  timeout: 4h # includes the wait in the cluster's queue
  script:
    # The results are the history, so they lie outside the workspace, which GitLab cleans.
    - >-
      netsuite run nightly --nodes 8 --results "$HOME/netsuite-results" $LEARN
      --output junit=netsuite.xml --output html=netsuite.html
  artifacts:
    when: always
    paths: [netsuite.html]
    reports:
      junit: netsuite.xml
