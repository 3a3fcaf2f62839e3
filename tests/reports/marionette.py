"""Lets Selenium drive Firefox through Marionette, its own protocol, since Debian has no geckodriver.

Marionette has WebDriver's commands and parameters under other names, as JSON with its length in front.
"""
from __future__ import annotations

import json
import socket
from typing import Any

# Selenium's name for each command, and Marionette's. Add a row when a test needs another.
COMMANDS = {
    "newSession": "NewSession", "quit": "DeleteSession", "setTimeouts": "SetTimeouts",
    "get": "Navigate", "goBack": "Back", "goForward": "Forward", "refresh": "Refresh",
    "getCurrentUrl": "GetCurrentURL", "getTitle": "GetTitle", "getPageSource": "GetPageSource",
    "w3cExecuteScript": "ExecuteScript", "w3cExecuteScriptAsync": "ExecuteAsyncScript",
    "findElement": "FindElement", "findElements": "FindElements", "w3cGetActiveElement": "GetActiveElement",
    "findChildElement": "FindElement", "findChildElements": "FindElements",
    "clickElement": "ElementClick", "clearElement": "ElementClear", "sendKeysToElement": "ElementSendKeys",
    "getElementText": "GetElementText", "getElementTagName": "GetElementTagName", "getElementRect": "GetElementRect",
    "getElementAttribute": "GetElementAttribute", "getElementProperty": "GetElementProperty",
    "getElementValueOfCssProperty": "GetElementCSSValue",
    "getElementAriaRole": "GetComputedRole", "getElementAriaLabel": "GetComputedLabel",
    "isElementSelected": "IsElementSelected", "isElementEnabled": "IsElementEnabled",
    "actions": "PerformActions", "clearActionState": "ReleaseActions",
    "screenshot": "TakeScreenshot", "elementScreenshot": "TakeScreenshot",
}


class Marionette:
    """Stands in for Selenium's RemoteConnection."""

    def __init__(self, port: int) -> None:
        with socket.create_connection(("127.0.0.1", port)) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()

    def receive(self) -> Any:
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        if byte != b":":
            raise ConnectionError("Firefox closed the connection")
        return json.loads(self.stream.read(int(length)))

    def send(self, name: str, parameters: dict[str, Any]) -> dict[str, Any]:
        """Returns the answer in the form that Selenium gets from a driver."""
        message = json.dumps([0, 0, name, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            return {"status": error["error"], "value": {"message": error["message"]}}
        return result if isinstance(result, dict) and "value" in result else {"value": result}

    def execute(self, command: str, parameters: dict[str, Any]) -> dict[str, Any]:
        if command.startswith("findChild"):
            parameters["element"] = parameters.pop("id")
        if command == "screenshot":
            parameters["full"] = False
        return self.send("WebDriver:" + COMMANDS[command], parameters)

    def close(self) -> None:
        self.stream.close()
