"""What the other tests rely on the browser to show."""
import http.server
import threading

from browsing import BrowserTest


class Silent(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response_only(204)
        self.end_headers()


class BrowsingTest(BrowserTest):
    def expect_message(self, page, text):
        self.visit('<!DOCTYPE html><meta charset="utf-8">' + page)
        self.eventually(lambda: any(text in message for message in self.engine.take_messages()), True)

    def test_errors_logs_and_breaches_of_policy_are_seen(self):
        self.expect_message("<script>missing()</script>", "missing is not defined")
        self.expect_message("<script>Promise.reject(new Error('refused'))</script>", "refused")
        self.expect_message("<script>console.log('spoken')</script>", "spoken")
        self.expect_message("""<meta http-equiv="Content-Security-Policy" content="style-src 'none'">
                               <p style="color: red">""", "inline style")

    def test_a_request_is_seen(self):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Silent)
        self.addCleanup(server.server_close)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.shutdown)
        address = f"http://127.0.0.1:{server.server_port}/a.png"
        self.visit(f'<!DOCTYPE html><meta charset="utf-8"><img src="{address}">')
        self.assertIn(address, self.engine.take_requests())

    def test_the_viewport_can_be_a_phones(self):
        self.resize(375, 667)
        self.visit("""<!DOCTYPE html><meta charset="utf-8"><p id="top">a</p><p id="under">b</p>
                      <p id="over" style="position: relative; top: -50px; height: 40px">c</p>
                      <div style="height: 5px; overflow: auto"><p id="cut">d</p></div>
                      <p id="low" style="margin-top: 667px">e</p>""")
        self.assertTrue(self.browser.execute_script("return matchMedia('(width: 375px) and (height: 667px)').matches"))
        names = ["top", "under", "over", "cut", "low", "absent"]
        self.assertEqual([name for name in names if self.in_view(f"#{name}")], ["top", "over"])

    def test_the_clipboard_has_what_the_page_copied(self):
        self.visit("""<!DOCTYPE html><meta charset="utf-8">
            <button onclick="navigator.clipboard.writeText('ü\\nb').then(() => this.append('!'))">Copy</button>""")
        self.one("button").click()
        self.expect("button", "Copy!")
        self.assertEqual(self.clipboard(), "ü\nb")
        self.assertEqual(self.browser.switch_to.active_element, self.one("button"))
