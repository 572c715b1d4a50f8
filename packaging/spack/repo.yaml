repo:
  namespace: netsuite
