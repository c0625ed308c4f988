<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for rehearsals. No outlet or story here is real. -->
<rss version="2.0">
<channel>
<title>Sample search results</title>
<language>en-IN</language>
<item>
  <title>Kite makers from Japan and India to share a workshop - Sample Chronicle</title>
  <link>https://example.com/india/1</link>
  <pubDate>Wed, 01 Apr 2026 07:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/india/1">Kite makers from Japan and India to share a workshop</a> Sample Chronicle]]></description>
  <source url="https://example.com">Sample Chronicle</source>
</item>
<item>
  <title>Japan’s tea growers try masala blends - Example Express</title>
  <link>https://example.com/india/2</link>
  <pubDate>Mon, 30 Mar 2026 12:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/india/2">Japan’s tea growers try masala blends</a> Example Express]]></description>
  <source url="https://example.com">Example Express</source>
</item>
<item>
  <title>Origami club folds a life-size auto rickshaw for Japan fair - Example Express</title>
  <link>https://example.com/india/3</link>
  <pubDate>Tue, 31 Mar 2026 23:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/india/3">Origami club folds a life-size auto rickshaw for Japan fair</a> Example Express]]></description>
  <source url="https://example.com">Example Express</source>
</item>
</channel>
</rss>
