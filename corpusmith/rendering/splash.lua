-- Render the given HTML from the given assets alone, and report what else the page asked for.
function main(splash, args)
  local wanted = {}
  splash.images_enabled = false
  splash.media_source_enabled = false
  splash:set_user_agent(args.user_agent)
  splash:on_request(function(request)
    local url = request.url:gsub("#.*", "")
    if args.assets[url] and request.method == "GET" then
      request:set_url(args.assets[url])
    elseif url:sub(1, 5) ~= "data:" then
      if request.method == "GET" then wanted[url] = true end
      request:abort()
    end
  end)
  splash:lock_navigation()
  -- Sockets pass by on_request, and an answer from a data: URL has no status of its own.
  splash:autoload([[
    delete window.WebSocket;
    delete window.Worker;
    Object.defineProperty(XMLHttpRequest.prototype, "status", {
      get: function () { return this.readyState > 1 && this.getResponseHeader("Content-Type") ? 200 : 0; }
    });
  ]])
  splash:set_content{data = args.html, mime_type = "text/html; charset=utf-8", baseurl = args.url}
  splash:wait(args.wait)
  return {page = splash:html(), wanted = wanted}
end
