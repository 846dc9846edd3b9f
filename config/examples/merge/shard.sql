-- What each region has.
CREATE DATABASE shop;

CREATE TABLE shop.orders (
    id       BIGINT PRIMARY KEY,    -- counted by the application, from 1 in each region
    order_no VARCHAR(32) NOT NULL UNIQUE,
    user_id  BIGINT NOT NULL,
    cents    BIGINT NOT NULL,
    city     CHAR(2) NOT NULL
);

CREATE TABLE shop.currencies (
    code CHAR(3) PRIMARY KEY,
    rate BIGINT NOT NULL
);
INSERT INTO shop.currencies VALUES ('CNY', 10000), ('EUR', 80000), ('USD', 70000);
