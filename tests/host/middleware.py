def sync_only(get_response):
    return lambda request: get_response(request)
