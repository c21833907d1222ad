KEY = "a-key-for-tests"
MARKUP = "<img src=x onerror=alert(1)> #?%"
