"""What each database's own tool writes for a table."""

POSTGRESQL = r"""--
-- PostgreSQL database dump
--
\restrict a1b2
SET standard_conforming_strings = on;
CREATE DOMAIN shop.amount AS numeric(10,2) NOT NULL
    CONSTRAINT amount_check CHECK ((VALUE >= (0)::numeric));
CREATE DOMAIN shop.fee AS shop.amount;
ALTER DOMAIN shop.fee ADD CONSTRAINT low CHECK (((VALUE)::numeric < (1000)::numeric)) NOT VALID;
CREATE TYPE shop.state AS ENUM (
    'new',
    'as-is; it''s worn'
);
ALTER TYPE shop.state OWNER TO shop;
CREATE FUNCTION shop.tidy() RETURNS void
    LANGUAGE plpgsql
    AS $_$ begin
create temp table scratch (n int); -- it's gone at the end
end; $_$;
CREATE TABLE shop."My bikes" (
    id integer NOT NULL,
    ticket integer NOT NULL,
    "Model" character varying(80) NOT NULL, -- as the maker writes it;
    state shop.state NOT NULL,
    fee shop.fee,
    size character varying(3),
    gears integer NOT NULL,
    listed timestamp(3) with time zone,
    opens time without time zone,
    colours text[] DEFAULT ARRAY['red'::text, 'a;'::text],
    frame character(8) COLLATE pg_catalog."C",
    wheels numeric GENERATED ALWAYS AS ((gears * 0)) STORED NOT NULL,
    CHECK (((size)::text = ANY ((ARRAY['S'::character varying, 'L'::character varying])::text[])))
);
COMMENT ON TABLE shop."My bikes" IS 'Not
CREATE TABLE other (a int);';
ALTER TABLE shop."My bikes" ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME shop.bikes_id_seq
    START WITH 1
);
ALTER TABLE ONLY shop."My bikes" ALTER COLUMN ticket SET DEFAULT nextval('shop.tickets'::regclass);
ALTER TABLE ONLY shop."My bikes" ALTER COLUMN gears SET DEFAULT 1;
COPY shop."My bikes" (id, "Model") FROM stdin;
1	O'Neill 28" /* $$
2	CREATE TABLE other (a int);
\.
ALTER TABLE ONLY shop."My bikes"
    ADD CONSTRAINT b PRIMARY KEY (id);
ALTER TABLE ONLY shop."My bikes"
    ADD CONSTRAINT c UNIQUE (ticket);
CREATE UNIQUE INDEX d ON shop."My bikes" USING btree (frame);
ALTER TABLE shop."My bikes"
    ADD CONSTRAINT e CHECK ((gears = ANY (ARRAY[1, 3]))) NOT VALID;
\unrestrict a1b2
"""
MYSQL = r"""/*M!999999\- enable the sandbox mode */
/*!40101 SET NAMES utf8mb4 */;
DROP TABLE IF EXISTS `bikes`;
# the shop's own
CREATE TABLE `bikes` (
  `id` int(10) unsigned NOT NULL,
  `model` varchar(80) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL COMMENT 'maker\'s; name',
  `state` enum('new','it''s worn') NOT NULL DEFAULT 'new',
  `extras` set('bell','rack') DEFAULT NULL,
  `baskets` tinyint(1) NOT NULL,
  `built` year(4) DEFAULT NULL /*!80023 INVISIBLE */,
  `seen` timestamp NOT NULL DEFAULT current_timestamp() ON UPDATE current_timestamp(),
  `sold` bit(1) DEFAULT b'0',
  `key` char(2) DEFAULT NULL,
  UNIQUE KEY `u` (`model`(20),`built`),
  KEY `k` (`built`),
  FULLTEXT KEY `f` (`model`),
  CONSTRAINT `c` CHECK ((`key` in (_utf8mb4'a',_utf8mb4'b')))
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COMMENT='x;'
/*!50100 PARTITION BY HASH (`id`) */;
INSERT INTO `bikes` VALUES (1,'O\'Neill \\'),(2,'CREATE TABLE other (a int);');
/*!50001 CREATE TABLE `a_view` (`id` tinyint NOT NULL) */;
DELIMITER ;;
CREATE DEFINER=`shop`@`%` PROCEDURE `tidy`()
begin select 1; create table scratch (n int); end ;;
DELIMITER ;
ALTER TABLE `bikes`
  ADD PRIMARY KEY (`id`),
  MODIFY `id` int(10) UNSIGNED NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=3;
"""
SQL_SERVER = """USE [Shop]
GO
CREATE TYPE [dbo].[Phone] FROM [nvarchar](25) NOT NULL
GO
/****** Object:  Table [dbo].[bikes] ******/
CREATE TABLE [dbo].[bikes](
    [id] [int] IDENTITY(1,1) NOT FOR REPLICATION NOT NULL,
    [maker's model] [nvarchar](80) NOT NULL,
    [notes] [nvarchar](max) NULL,
    [phone] [dbo].[Phone],
    [price] [money] NULL,
    [sold] [bit] NOT NULL,
    [size] [nchar](1) NULL,
    [seen] [datetime2](7) NULL,
    [version] [timestamp] NOT NULL,
    [double]  AS ([price]*(2)) PERSISTED NOT NULL,
 CONSTRAINT [PK_bikes] PRIMARY KEY CLUSTERED
(
    [id] ASC
)WITH (PAD_INDEX = OFF, IGNORE_DUP_KEY = OFF) ON [PRIMARY],
UNIQUE NONCLUSTERED ([maker's model] ASC) ON [PRIMARY]
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
GO
ALTER TABLE [dbo].[bikes] ADD  CONSTRAINT [DF_sold]  DEFAULT ((0)) FOR [sold]
ALTER TABLE [dbo].[bikes]  WITH CHECK ADD  CONSTRAINT [CK_size] CHECK  (([size]=N'L' OR [size]=N'S'))
GO
ALTER TABLE [dbo].[bikes] CHECK CONSTRAINT [CK_size]
GO
ALTER TABLE [dbo].[bikes]  WITH NOCHECK ADD CHECK NOT FOR REPLICATION (([price]>(-1.5) AND len([notes])<(9)))
GO
CREATE PROCEDURE [dbo].[tidy] AS
BEGIN
    SELECT 1;
    CREATE TABLE #scratch (n int)
END
GO
""".replace("\n", "\r\n")
ORACLE = """
  CREATE TABLE "SHOP"."BIKES"
   (    "ID" NUMBER(10) DEFAULT "SHOP"."IDS"."NEXTVAL" NOT NULL ENABLE,
    "MODEL" VARCHAR2(80 BYTE) CONSTRAINT "NN" NOT NULL ENABLE,
    "PRICE" NUMBER(10,2),
    "WEIGHT" NUMBER,
    "GEARS" NUMBER(*,0),
    "SEEN" DATE,
    "SOLD" TIMESTAMP (6) WITH LOCAL TIME ZONE,
     CONSTRAINT "PK" PRIMARY KEY ("ID")
  USING INDEX PCTFREE 10 INITRANS 2 STORAGE(INITIAL 65536 BUFFER_POOL DEFAULT) TABLESPACE "USERS"  ENABLE,
     SUPPLEMENTAL LOG DATA (ALL) COLUMNS
   ) SEGMENT CREATION IMMEDIATE
  PCTFREE 10 NOCOMPRESS LOGGING STORAGE(INITIAL 65536 NEXT 1048576) TABLESPACE "USERS" ;
  CREATE OR REPLACE EDITIONABLE TRIGGER "SHOP"."T" BEFORE INSERT ON bikes BEGIN NULL; END;
/
  ALTER TABLE "SHOP"."BIKES" MODIFY ("PRICE" NOT NULL ENABLE);
  ALTER TABLE "SHOP"."BIKES" ADD CONSTRAINT "C" CHECK (gears BETWEEN 1 AND 30) ENABLE;
"""
