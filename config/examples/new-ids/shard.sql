-- What each shard has.
CREATE DATABASE shop;

CREATE TABLE shop.orders (
    id       BIGINT AUTO_INCREMENT PRIMARY KEY,
    order_no VARCHAR(32) NOT NULL UNIQUE,
    user_id  BIGINT NOT NULL,
    cents    BIGINT NOT NULL
);

-- It refers to the old ids, so the job leaves it out.
CREATE TABLE shop.invoices (
    id       BIGINT AUTO_INCREMENT PRIMARY KEY,
    order_id BIGINT NOT NULL,
    FOREIGN KEY (order_id) REFERENCES shop.orders (id)
);
