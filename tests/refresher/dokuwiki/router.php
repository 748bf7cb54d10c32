<?php
require getenv('KIT') . '/kit.php';
log_request();
if ($_SERVER['REQUEST_URI'] === '/' || is_file($_SERVER['DOCUMENT_ROOT'] . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH))) return false;
http_response_code(404);
