<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for rehearsals. No outlet or story here is real. -->
<rss version="2.0">
<channel>
<title>Sample search results</title>
<language>zh-TW</language>
<item>
  <title>日本小鎮推出鳳梨酥造型公車站 - 範例時報</title>
  <link>https://example.com/taiwan/1</link>
  <pubDate>Tue, 31 Mar 2026 10:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/taiwan/1">日本小鎮推出鳳梨酥造型公車站</a> 範例時報]]></description>
  <source url="https://example.com">範例時報</source>
</item>
<item>
  <title>台日鐵道迷合辦便當包裝紙展 - 樣本新聞</title>
  <link>https://example.com/taiwan/2</link>
  <pubDate>Wed, 01 Apr 2026 08:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/taiwan/2">台日鐵道迷合辦便當包裝紙展</a> 樣本新聞]]></description>
  <source url="https://example.com">樣本新聞</source>
</item>
<item>
  <title>日本溫泉旅館為水豚加開夜間時段 - 範例時報</title>
  <link>https://example.com/taiwan/3</link>
  <pubDate>Wed, 01 Apr 2026 04:00:00 GMT</pubDate>
  <description><![CDATA[<a href="https://example.com/taiwan/3">日本溫泉旅館為水豚加開夜間時段</a> 範例時報]]></description>
  <source url="https://example.com">範例時報</source>
</item>
</channel>
</rss>
