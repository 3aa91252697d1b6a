"""The search: read the request, rank the dashboards, bind the scope, write the link."""
